const STILL_MS = 500;

/**
 * A press changes what is under the finger, so the second tap of a double tap would press something else. For a moment
 * after each press, nothing takes a tap. Taps on a button that is still shut do not count: one may come at the start.
 */
export function ignoreDoubleTaps(root: HTMLElement): void {
  let timer: number | undefined;
  root.addEventListener(
    'click',
    ({ target }) => {
      if (!(target as Element).closest('a, button:not([aria-disabled="true"])')) return;
      root.classList.add('still');
      clearTimeout(timer);
      timer = window.setTimeout(() => root.classList.remove('still'), STILL_MS);
    },
    true,
  );
}
