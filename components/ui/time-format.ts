import { MINUTE } from "@/server/model/words";

export const ZONE_COOKIE = "unberth-zone";
/** "1 Jan 2027", then with ", 08:30:00", then with " UTC+1" too. */
export type TimeStyle = "day" | "short" | "exact";

const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
/** By name in lower case, so there are no more of them than there are zones. */
const formats = new Map<string, Intl.DateTimeFormat>();

function offsetFormat(timeZone: string): Intl.DateTimeFormat {
  const key = timeZone.toLowerCase();
  const format = formats.get(key) ?? new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" });
  formats.set(key, format);
  return format;
}

/** The zone of that name, or UTC if there is none. */
export function zoneFrom(name = "UTC"): string {
  try {
    offsetFormat(name);
    return name;
  } catch {
    return "UTC";
  }
}

/** Only the offset comes from Intl. Its words and commas differ between Node and browsers, which must draw the same. */
export function formatInZone(at: number, zone: string, style: TimeStyle): string {
  const [, sign = "+", hours = "0", minutes = "00"] = /GMT([+-])(\d+):(\d+)/.exec(offsetFormat(zone).format(at)) ?? [];
  const offset = (Number(hours) * 60 + Number(minutes)) * (sign === "+" ? MINUTE : -MINUTE);
  const local = new Date(at + offset);
  const day = `${local.getUTCDate()} ${MONTHS[local.getUTCMonth()]} ${local.getUTCFullYear()}`;
  if (style === "day") return day;
  const time = `${day}, ${local.toISOString().slice(-13, -5)}`;
  if (style === "short") return time;
  return `${time} UTC${offset === 0 ? "" : `${sign}${Number(hours)}${minutes === "00" ? "" : `:${minutes}`}`}`;
}
