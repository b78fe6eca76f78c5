import { type Client, checkDraw, type DrawCheckOptions, type DrawSummary } from '../../src/client/index.js';

const en = {
  drawToCome: 'The draw is still to come. Its secret seed is fixed already, by the commitment below.',
  drawIsSound: (entries: number) =>
    `The draw checks out. This browser worked out the same order from the seed. Entries: ${entries}.`,
  drawIsUnsound: 'The draw does not check out. Tell the shop.',
  drawnAt: (ticket: number, position: number) => `Your ticket, number ${ticket}, was drawn in position ${position}.`,
  commitmentKept: 'Checked against the commitment that this browser saw before the draw.',
  commitmentNotKept:
    'This browser kept no commitment from before the draw. Compare the one below with one that you trust.',
  commitment: 'Commitment (SHA-256):',
  seed: 'Seed:',
};

const zh: typeof en = {
  drawToCome: '尚未开签。保密的随机种子已由下面的承诺值锁定。',
  drawIsSound: (entries) => `核验通过。本浏览器用随机种子算出了相同的顺序，共 ${entries} 个签号。`,
  drawIsUnsound: '核验未通过，请联系商家。',
  drawnAt: (ticket, position) => `你的签号 ${ticket} 抽中第 ${position} 位。`,
  commitmentKept: '已与本浏览器在开签前记下的承诺值核对。',
  commitmentNotKept: '本浏览器没有开签前的承诺值。请将下面的承诺值与可信来源核对。',
  commitment: '承诺值（SHA-256）：',
  seed: '随机种子：',
};

export interface Paragraph {
  text: string;
  class?: string;
  role?: 'status';
  lang?: string;
}

/** Checks the draw if it has been held, and says what came of that. */
export async function reportOnDraw(
  api: Pick<Client, 'getDraw'>,
  saleId: string,
  draw: DrawSummary,
  language: string,
  options: DrawCheckOptions,
): Promise<Paragraph[]> {
  const t = language === 'en' ? en : zh;
  const small = (text: string) => ({ text, class: 'muted small' });
  const commitment = small(`${t.commitment} ${draw.commitment}`);
  if (!draw.drawnAt) return [{ text: t.drawToCome }, commitment];

  const { ok, entrants, problems, position, seed } = await checkDraw(api, saleId, options);
  const paragraphs: Paragraph[] = [
    {
      text: ok ? t.drawIsSound(entrants ?? 0) : t.drawIsUnsound,
      class: `callout ${ok ? 'good' : 'bad'}`,
      role: 'status',
    },
  ];
  if (!ok) paragraphs.push({ text: problems.join(' '), lang: 'en' });
  if (options.ticket && position) paragraphs.push({ text: t.drawnAt(options.ticket, position) });
  return [
    ...paragraphs,
    small(options.commitment ? t.commitmentKept : t.commitmentNotKept),
    small(`${t.seed} ${seed}`),
    commitment,
  ];
}
