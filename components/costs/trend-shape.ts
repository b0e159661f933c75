/** About four round values, from zero to one that is no less than `most`. */
export function ticksUpTo(most: number): number[] {
  const rough = (most || 1) / 4;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((times) => times * power >= rough) ?? 10);
  return Array.from({ length: Math.ceil((most || 1) / step) + 1 }, (_, i) => i * step);
}

/** In percent of the chart, from its top left. */
export interface Spot {
  x: number;
  y: number;
}

/** A value holds until the next one, so the line is drawn in steps. */
export function stepLine(spots: Spot[]): string {
  return spots.map(({ x, y }, i) => (i === 0 ? `M${x} ${y}` : `H${x}V${y}`)).join("");
}

export function areaUnder(spots: Spot[]): string {
  return spots[0] ? `${stepLine(spots)}V100H${spots[0].x}Z` : "";
}
