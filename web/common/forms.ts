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

/** The fields that are filled in. Their values are the server's to check. */
export function filledIn<Shape>(fields: Fields): Partial<Shape> {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== '')) as Partial<Shape>;
}
