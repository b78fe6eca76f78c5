/** Text that the browser keeps. Where it refuses to, by a setting or because it is full, the text lasts for this page. */
class Kept {
  private readonly unsaved = new Map<string, string | null>();

  constructor(private readonly area: 'localStorage' | 'sessionStorage') {}

  get(name: string): string | null {
    try {
      return this.unsaved.has(name)
        ? (this.unsaved.get(name) ?? null)
        : window[this.area].getItem(`doorbuster.${name}`);
    } catch {
      return null;
    }
  }

  /** Null removes it. */
  set(name: string, text: string | null): void {
    try {
      if (text === null) window[this.area].removeItem(`doorbuster.${name}`);
      else window[this.area].setItem(`doorbuster.${name}`, text);
      this.unsaved.delete(name);
    } catch {
      this.unsaved.set(name, text);
    }
  }
}

export const inBrowser = new Kept('localStorage');
export const inTab = new Kept('sessionStorage');
