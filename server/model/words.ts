export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
export const MIB = 2 ** 20;
export const GIB = 2 ** 30;

export function formatNumber(n: number): string {
  return n.toLocaleString("en-US");
}

export function count(n: number, singular: string, plural = `${singular}s`): string {
  return `${formatNumber(n)} ${n === 1 ? singular : plural}`;
}

const TIME_UNITS = [
  [DAY, "day"],
  [HOUR, "hour"],
  [MINUTE, "minute"],
] as const;

/** In the largest unit that fits, rounded down: "3 days". */
export function formatDuration(ms: number): string {
  const [size, name] = TIME_UNITS.find(([unit]) => ms >= unit) ?? [SECOND, "second"];
  return count(Math.max(0, Math.floor(ms / size)), name);
}

/**
 * The time until something happens, in up to two units: "6 days 20 hours". Rounded down to one, a week that has just
 * begun would read as 6 days, and rounded up it would promise time that is not there.
 */
export function formatTimeLeft(ms: number): string {
  if (ms < MINUTE) return formatDuration(ms);
  const step = ms < DAY ? MINUTE : HOUR;
  const rounded = Math.round(ms / step) * step;
  const rest = rounded % (rounded < DAY ? HOUR : DAY);
  return rest === 0 || rest === rounded
    ? formatDuration(rounded)
    : `${formatDuration(rounded)} ${formatDuration(rest)}`;
}

/** For a reader whose time zone is not known: "2027-01-08 04:30 UTC". */
export function formatUtc(time: number): string {
  return `${new Date(time).toISOString().slice(0, 16).replace("T", " ")} UTC`;
}

const BYTE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];

export function formatBytes(bytes: number): string {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), BYTE_UNITS.length - 1);
  const value = bytes / 1024 ** power;
  return `${Number(value.toFixed(value < 100 ? 1 : 0))} ${BYTE_UNITS[power]}`;
}

const dollars = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD" });

export function formatDollars(amount: number): string {
  return dollars.format(amount);
}

const conjunction = new Intl.ListFormat("en-GB");

/** "a, b, c and 4 more". */
export function listOf(items: readonly string[], most = 3): string {
  return conjunction.format(items.length > most + 1 ? [...items.slice(0, most), `${items.length - most} more`] : items);
}

export function capitalize(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** Joins those that are there. */
export function sentences(...parts: (string | undefined)[]): string {
  return parts.filter(Boolean).join(" ");
}
