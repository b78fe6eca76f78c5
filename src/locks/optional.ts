/** Loads a client that is not installed with Doorbuster, or says how to install it. */
export async function loadOptional<Client>(name: string, load: () => Promise<Client>): Promise<Client> {
  try {
    return await load();
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code !== 'ERR_MODULE_NOT_FOUND' || !message.includes(`'${name}'`)) throw error;
    throw new Error(`The package ${name} is not installed. Install it beside Doorbuster with: npm install ${name}`);
  }
}
