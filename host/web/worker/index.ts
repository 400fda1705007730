// Everything that reads or analyzes runs here, off the page's thread.
import { expose } from "comlink";
import { core } from "../../core/wasm.js";
import * as fleetViews from "./fleet-views.js";
import * as matrix from "./matrix.js";
import { picture, pictureFile } from "./picture.js";
import * as reports from "./reports.js";
import * as saved from "./saved.js";
import { search } from "./search.js";
import * as workspace from "./workspace.js";

const api = { ...workspace, ...reports, ...matrix, ...fleetViews, ...saved, picture, pictureFile, search };

export type WorkerApi = typeof api;

expose(api);
// Ready before the first file comes.
core();
