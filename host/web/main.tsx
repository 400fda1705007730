import { render } from "preact";
import { App } from "./app.js";
import { keepFocus } from "./focus.js";

const root = document.getElementById("app") as HTMLElement;
keepFocus(root);
render(<App />, root);
