const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");
const NUMERIC = /\b(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d)/;
const DAY_FIRST = /\b(\d\d?)(?:st|nd|rd|th|\.)?[ -]([a-z]{3})[a-z]*\.?,?[ -](\d{4})\b/i;
const MONTH_FIRST = /\b([a-z]{3})[a-z]*\.? (\d\d?)(?:st|nd|rd|th)?,? (\d{4})\b/i;

/** `YYYY-MM-DD`, with ` HH:MM` if there is a time. Empty with no date, or one such as 01/02/2026 that reads two ways. */
export function dateIn(text: string): string {
  const [year, month, day] = partsOf(text) ?? [];
  if (!year || !month || !day || month > 12 || day > 31) return "";
  const two = (value: number | string): string => String(value).padStart(2, "0");
  const [, hour, minute, half] = /(?:\b|T)(\d\d?):(\d\d)(?::\d\d)? ?([ap]m\b)?/i.exec(text) ?? [];
  const hours = half ? (Number(hour) % 12) + (half.toLowerCase() === "pm" ? 12 : 0) : hour;
  return `${year}-${two(month)}-${two(day)}${hours === undefined ? "" : ` ${two(hours)}:${minute}`}`;
}

function partsOf(text: string): number[] | undefined {
  const month = (name = ""): number => MONTHS.indexOf(name.toLowerCase()) + 1;
  const numeric = NUMERIC.exec(text);
  if (numeric) return numeric.slice(1).map(Number);
  const dayFirst = DAY_FIRST.exec(text);
  if (dayFirst && month(dayFirst[2])) return [Number(dayFirst[3]), month(dayFirst[2]), Number(dayFirst[1])];
  const monthFirst = MONTH_FIRST.exec(text);
  return monthFirst ? [Number(monthFirst[3]), month(monthFirst[1]), Number(monthFirst[2])] : undefined;
}

export function timestamp(date: Date): string {
  return `${date.toISOString().slice(0, 16).replace("T", " ")} UTC`;
}
