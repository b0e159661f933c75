import { runPlugin, type Exec, type Issued } from "./credentials-exec";

const plugins = new Map<string, Plugin>();

/** A credential plugin and its last answer. Sources with the same one share it, so that a person signs in once. */
export class Plugin {
  private readonly unwanted = new AbortController();
  private users = 0;
  private issued: Issued | undefined;
  private running: Promise<Issued> | undefined;

  private constructor(private readonly exec: Exec) {}

  /** Each call needs a `release`. */
  static acquire(exec: Exec): Plugin {
    const plugin = plugins.get(JSON.stringify(exec)) ?? new Plugin(exec);
    plugins.set(JSON.stringify(exec), plugin);
    plugin.users++;
    return plugin;
  }

  release(): void {
    if (--this.users > 0) return;
    plugins.delete(JSON.stringify(this.exec));
    this.unwanted.abort();
  }

  async credential(): Promise<Issued> {
    const expiry = this.issued?.expirationTimestamp;
    if (this.issued && (!expiry || Date.parse(expiry) > Date.now())) return this.issued;
    return (this.running ??= runPlugin(this.exec, this.unwanted.signal)
      .then((issued) => (this.issued = issued))
      .finally(() => (this.running = undefined)));
  }

  /** Does nothing if another answer has already replaced this one. */
  forget(issued: Issued | undefined): void {
    if (this.issued === issued) this.issued = undefined;
  }
}
