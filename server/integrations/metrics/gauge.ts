import type { Gauge } from "prom-client";

/** `name` comes after `unberth_`. */
export type MakeGauge = (name: string, help: string, ...labelNames: string[]) => Gauge;
