// Hues are from Okabe and Ito's set, and no meaning rests on hue alone.

const LIGHT = {
  paper: "#ffffff",
  frame: "#f4f6f8",
  box: "#ffffff",
  bridge: "#e3e8ee",
  processor: "#46525f",
  ink: "#17202a",
  faint: "#55616e",
  line: "#8793a0",
  accelerator: "#d3f0e4",
  acceleratorLine: "#00795a",
  nic: "#d9ecfb",
  nicLine: "#0072b2",
  error: "#c24100",
  warning: "#946200",
  info: "#0072b2",
  fabric0: "#00795a",
  fabric1: "#a8478a",
  fabric2: "#0072b2",
  fabric3: "#946200",
  fabric4: "#46525f",
};

type Palette = typeof LIGHT;

const DARK: Palette = {
  paper: "#12171d",
  frame: "#1a212a",
  box: "#222b36",
  bridge: "#2c3744",
  processor: "#9fadbc",
  ink: "#e8edf2",
  faint: "#a9b5c2",
  line: "#6c7a89",
  accelerator: "#123f34",
  acceleratorLine: "#3cc9a0",
  nic: "#153850",
  nicLine: "#56b4e9",
  error: "#ff8a4d",
  warning: "#f0c442",
  info: "#56b4e9",
  fabric0: "#3cc9a0",
  fabric1: "#e39bc6",
  fabric2: "#56b4e9",
  fabric3: "#f0c442",
  fabric4: "#9fadbc",
};

const DASHES = ["none", "7 3", "2 3", "9 3 2 3", "13 4"];

export const FABRIC_STYLES = DASHES.length;
export type Theme = "light" | "dark";

function rulesFor(colour: Palette): string {
  const rules = [
    `text{font-family:Arial,Helvetica,"Liberation Sans",sans-serif;fill:${colour.ink};text-rendering:geometricPrecision}`,
    `.faint{fill:${colour.faint}}`,
    `.paper{fill:${colour.paper}}`,
    `.frame{fill:${colour.frame}}`,
    `.box{fill:${colour.box};stroke:${colour.line}}`,
    `.host .box,.switch .box,.bridge .box{fill:${colour.bridge}}`,
    `.gpu .box,.npu .box,.accelerator .box{fill:${colour.accelerator};stroke:${colour.acceleratorLine}}`,
    `.nic .box{fill:${colour.nic};stroke:${colour.nicLine}}`,
    ".cluster .box,.ghost .box,.declared .box{stroke-dasharray:4 3}",
    `.processor .box{fill:${colour.processor};stroke:none}`,
    `.line{fill:none;stroke:${colour.line}}`,
    ".internal .line,.interconnect .line{stroke-dasharray:3 3}",
    `.reduced .speed{fill:${colour.error};font-weight:bold}`,
    ...[colour.fabric0, colour.fabric1, colour.fabric2, colour.fabric3, colour.fabric4].flatMap((hue, at) => [
      `.fabric${at} .line{stroke:${hue};stroke-dasharray:${DASHES[at]}}`,
      `.fabric${at} .solid{fill:${hue}}`,
    ]),
    ...(["info", "warning", "error"] as const).flatMap((severity) => [
      `.${severity} .box{stroke:${colour[severity]};stroke-width:${severity === "info" ? 1.5 : 2.5}}`,
      `.trunk.${severity} .line{stroke:${colour[severity]}}`,
      `.${severity} .badge{fill:${colour[severity]}}`,
    ]),
    ".unlit{opacity:0.3}",
    // A port of a network lies on a line, which must not show through it.
    "[data-host] .unlit{opacity:1}",
    `[data-host] .unlit .box{fill:${colour.paper};stroke-opacity:0.4}`,
    "[data-host] .unlit text{opacity:0.5}",
    `.lit .box{stroke:${colour.ink};stroke-width:2.5}`,
    ".lit .line{stroke-width:4}",
    `.lit.wire .line,.lit.interconnect .line,.lit.trunk .line{stroke:${colour.ink};stroke-width:3}`,
    `.lit.narrowest .line{stroke:${colour.warning};stroke-width:5}`,
    `.narrowest .speed{fill:${colour.warning};font-weight:bold}`,
    `.inverse{fill:${colour.paper}}`,
  ];
  return rules.map((rule) => rule.replace(/(^|,)(?=[^{}]*\{)/g, "$1.picture ")).join("\n");
}

/** For a file of its own. Colours are written out, since many programs that open SVG know no variables. */
export function pictureStyle(theme: Theme): string {
  return rulesFor(theme === "dark" ? DARK : LIGHT);
}

/** For a page: each colour is a variable that follows the system's theme, or `data-theme` on the root. */
export function pageStyle(): string {
  const declare = (palette: Palette): string =>
    Object.entries(palette)
      .map(([name, value]) => `--${name}:${value}`)
      .join(";");
  const variables = Object.fromEntries(Object.keys(LIGHT).map((name) => [name, `var(--${name})`])) as Palette;
  const dark = `color-scheme:dark;${declare(DARK)}`;
  return [
    `:root{${declare(LIGHT)}}`,
    `:root[data-theme=dark]{${dark}}`,
    `@media (prefers-color-scheme:dark){:root:not([data-theme=light]){${dark}}}`,
    rulesFor(variables),
  ].join("\n");
}
