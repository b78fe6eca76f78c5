import { type DateObjectUnits, DateTime } from 'luxon';

/** An IANA name such as Asia/Shanghai, or an offset such as UTC+8. */
export function isTimeZone(zone: string): boolean {
  // Luxon's words for this machine's zone would make a file mean different things on different servers.
  return !/^(local|system|default)$/i.test(zone) && DateTime.fromMillis(0, { zone }).isValid;
}

/** The instant at which the zone's clocks read like this, or else why there is not exactly one. */
export function instantOf(clock: DateObjectUnits, zone: string): number | string {
  const time = DateTime.fromObject(clock, { zone });
  if (!time.isValid) return 'is not a real date and time';
  if (time.hour !== clock.hour || time.minute !== clock.minute)
    return `is skipped in ${zone}, when the clocks go forward`;
  return time.getPossibleOffsets().length > 1 ? `comes twice in ${zone}, when the clocks go back` : time.toMillis();
}
