import { Fault } from "@/server/model/fault";
import { EXPORT_LIMITS } from "@/server/model/source";
import { formatBytes, formatNumber } from "@/server/model/words";

export type Limits = typeof EXPORT_LIMITS;

export function checkSize(name: string, size = 0, limit = EXPORT_LIMITS.bytes): void {
  if (size <= limit) return;
  const fix = "Split it into several files, or read the system live.";
  throw new Fault("too-large", `${name} is over ${formatBytes(limit)}, the limit for such an export. ${fix}`);
}

/** What one input has used of the limits. Archives within it draw on the same, so nesting gains nothing. */
export class Budget {
  private files = 0;
  /** What the files say of their size is known ahead, and what gzip gives only as it comes. */
  private readonly bytes = { listed: 0, inflated: 0 };

  constructor(
    private readonly name: string,
    private readonly limits: Limits,
  ) {}

  addFile(size: number): void {
    this.files++;
    this.bytes.listed += size;
    this.check();
  }

  addInflated(size: number): void {
    this.bytes.inflated += size;
    this.check();
  }

  check(): void {
    const { bytes, files } = this.limits;
    if (this.files > files) throw this.fault(`holds over ${formatNumber(files)} files and folders`);
    if (Math.max(this.bytes.listed, this.bytes.inflated) > bytes)
      throw this.fault(`unpacks to over ${formatBytes(bytes)}`);
  }

  private fault(problem: string): Fault {
    const fix = "Leave out the logs, or pass only the files that are needed.";
    return new Fault("too-large", `${this.name} ${problem}, the limit for an export. ${fix}`);
  }
}
