// Everything that reads or analyzes runs here, off the page's thread.
import { expose } from "comlink";
import { analyze, merge } from "../../api/index.js";
import { core } from "../../core/wasm.js";
import {
  addMachine,
  closeFile,
  failureMessage,
  type Input,
  machineNamed,
  type OpenFile,
  readMachine,
} from "./files.js";
import { fleetOfFiles, holdsFleet, openNode, readFleet } from "./fleet.js";
import { matrixHeadings, matrixTile } from "./matrix.js";
import { picture, pictureFile } from "./picture.js";
import * as reports from "./reports.js";

const api = {
  ...reports,
  closeFile,
  fleetOfFiles,
  holdsFleet,
  openNode,
  readFleet,
  matrixHeadings,
  matrixTile,
  picture,
  pictureFile,

  async openFile(input: Input): Promise<OpenFile | { failure: string }> {
    try {
      return addMachine(input.name, await readMachine(input));
    } catch (error) {
      return { failure: failureMessage(input.name, error) };
    }
  },

  mergeFiles(ids: string[]): OpenFile {
    return addMachine(ids.join(" + "), analyze(merge(ids.map((id) => machineNamed(id).snapshot))));
  },
};

export type WorkerApi = typeof api;

expose(api);
// Ready before the first file comes.
core();
