// The entry of the single executable, which is also its own collector's child.
import { CHILD_ARGUMENT } from "../collect/executable.js";

if (process.argv[2] === CHILD_ARGUMENT) import("../collect/child.js");
else import("./main.js");
