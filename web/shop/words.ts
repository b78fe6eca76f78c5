import type { DoorbusterError, Money } from '../../src/client/index.js';
import { formatMoney } from '../common/money.js';
import { en } from './en.js';
import { zh } from './zh.js';

/** The first of the browser's languages that the page speaks. Its region still decides how numbers and times look. */
const locale = navigator.languages.find((tag) => /^(en|zh)\b/i.test(tag)) ?? navigator.language;
export const language = /^zh/i.test(locale) ? 'zh-CN' : 'en';
export const t = language === 'en' ? en : zh;

export const price = (money: Money) => (money.amount === 0 ? t.free : formatMoney(money, locale));

export const providerName = (provider: string) => t.providers[provider] ?? provider;

export function problemText({ code, reason }: DoorbusterError): string {
  const texts: Record<string, string | undefined> = t.problems;
  return texts[reason ?? code] ?? texts[code === 'bad_answer' ? 'no_answer' : code] ?? t.problems.other;
}

const format = (ms: number, options: Intl.DateTimeFormatOptions) => new Date(ms).toLocaleString(locale, options);
export const clockTime = (ms: number) => format(ms, { hour: 'numeric', minute: '2-digit' });
export const dateTime = (ms: number) =>
  format(ms, { month: 'short', day: 'numeric', hour: 'numeric', minute: '2-digit' });

/** "14:00", "Tomorrow 10:00", or the date. */
export function slotName(ms: number, now: number): string {
  const day = new Date(now);
  const isThatDay = () => day.toDateString() === new Date(ms).toDateString();
  if (isThatDay()) return clockTime(ms);
  day.setDate(day.getDate() + 1);
  return isThatDay() ? `${t.tomorrow} ${clockTime(ms)}` : dateTime(ms);
}

export function duration(seconds: number): string {
  const [unit, size] = seconds > 7200 ? ['hour', 3600] : seconds >= 60 ? ['minute', 60] : ['second', 1];
  return Math.ceil(seconds / size).toLocaleString(language, { style: 'unit', unit, unitDisplay: 'long' });
}
