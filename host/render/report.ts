// The analyzer with snapshots inside.

const PREVIEW = '<div id="preview"></div>';
const SNAPSHOTS = '<script id="snapshots" type="application/json">[]</script>';

export interface EmbeddedSnapshot {
  name: string;
  content: string;
}

/** `picture` is shown before any script has run, and where none may. */
export function fillAnalyzer(page: string, snapshots: EmbeddedSnapshot[], picture: string): string {
  // With no "<" in it, no text of a snapshot can end its element.
  const data = JSON.stringify(snapshots).replaceAll("<", "\\u003c");
  return page
    .replace(SNAPSHOTS, () => SNAPSHOTS.replace("[]", () => data))
    .replace(PREVIEW, () => `<div id="preview">${picture}</div>`);
}
