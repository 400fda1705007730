// When the control that has the focus goes away, the focus goes to what took its place, not to the top of the page.

/** Marks what takes the focus: within a picture its chosen box, and otherwise the main panel. */
export const LANDING = { "data-landing": "", tabIndex: -1 };

export function keepFocus(root: HTMLElement): void {
  let [last, picture]: (Element | null)[] = [null, null];
  root.addEventListener("focusin", ({ target }) => {
    last = target as Element;
    picture = last.closest(".viewport");
  });
  new MutationObserver(() => {
    const isGone = last && !(last.isConnected && last.checkVisibility());
    if (!isGone || (document.activeElement !== document.body && document.activeElement !== last)) return;
    const isInPicture = picture?.isConnected && picture.checkVisibility();
    const next = isInPicture ? (picture?.querySelector(".selected") ?? picture) : root.querySelector("[data-landing]");
    (next as HTMLElement | null)?.focus({ preventScroll: true });
  }).observe(root, { childList: true, subtree: true });
}
