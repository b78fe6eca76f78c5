export type Fields = Record<string, string>;

/** A submit handler that is given the form's fields, and the name and value of the button that was pressed. */
export function onSubmit(handle: (fields: Fields, form: HTMLFormElement) => unknown) {
  return (event: SubmitEvent) => {
    event.preventDefault();
    const form = event.currentTarget as HTMLFormElement;
    const fields = Object.fromEntries(new FormData(form)) as Fields;
    const button = event.submitter as HTMLButtonElement | null | undefined;
    if (button?.name) fields[button.name] = button.value;
    handle(fields, form);
  };
}

/** `crypto.randomUUID` is missing on pages that are not served over HTTPS. */
export function newKey(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join('-');
}
