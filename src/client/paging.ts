import type { CallOptions } from './client.js';

interface Page {
  items: unknown[];
  next: string | null;
}

/** A method of the client that gives a page, such as `client.listSales`. */
type List = (args: never, options?: CallOptions) => Promise<Page>;
type ArgsOf<Method extends List> = NonNullable<Parameters<Method>[0]>;
type PageOf<Method extends List> = Awaited<ReturnType<Method>>;

const LARGEST_PAGE = 1000;

/** Each page of a list. The feed of events ends where it has got to. */
export async function* pagesOf<Method extends List>(
  list: Method,
  args: ArgsOf<Method>,
  options?: CallOptions,
): AsyncGenerator<PageOf<Method>> {
  const given = args as { after?: string };
  for (let { after } = given; ; ) {
    const page: Page = await list({ limit: LARGEST_PAGE, ...given, after } as never, options);
    yield page as PageOf<Method>;
    if (page.next === null || page.items.length === 0) return;
    after = page.next;
  }
}

/** All items of a list. */
export async function allOf<Method extends List>(
  list: Method,
  args: ArgsOf<Method>,
  options?: CallOptions,
): Promise<PageOf<Method>['items']> {
  const items: unknown[] = [];
  for await (const page of pagesOf(list, args, options)) items.push(...page.items);
  return items;
}
