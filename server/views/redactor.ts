import type { VolumeEntry } from "@/server/findings/cache";
import { withWordsReplaced, type Outsider } from "@/server/findings/named-outside";
import type { Cause, Finding } from "@/server/model/finding";
import { refKey, type Ref } from "@/server/model/ref";
import type { Holder, User } from "@/server/model/volume";

const HIDDEN = "[hidden]";
const SOMETHING = "Something outside your access";
const ASK = "Someone who may see more namespaces or sources can tell you what it is.";

/** Keeps the fact that something outside a person's access has a stake in their volume, and takes away its name. */
export class Redactor {
  private readonly keys: ReadonlySet<string>;
  private readonly names: ReadonlySet<string>;

  constructor(outsiders: readonly Outsider[], sources: readonly string[]) {
    this.keys = new Set(outsiders.map(({ ref }) => refKey(ref)));
    this.names = new Set([...outsiders.flatMap(({ names }) => names), ...sources]);
  }

  finding(finding: Finding): Finding {
    const { consequence, summary, cause, nextStep, evidence, related, remedies } = finding;
    const shown = evidence.filter(({ ref }) => !this.hides(ref));
    return {
      ...finding,
      consequence: this.text(consequence),
      summary: this.text(summary),
      ...(cause && { cause: this.cause(cause) }),
      ...(nextStep && { nextStep: this.text(nextStep) }),
      evidence: [
        ...shown.map((each) => ({ ...each, text: this.text(each.text) })),
        { text: `${SOMETHING} is involved. ${ASK}` },
      ],
      related: related.filter((ref) => !this.hides(ref)),
      remedies: remedies.flatMap((each) => (this.hides(each.target) ? [] : { ...each, title: this.text(each.title) })),
    };
  }

  /** Its findings are left to `finding`. */
  entry(entry: VolumeEntry): VolumeEntry {
    const { volume, usage } = entry;
    return {
      ...entry,
      volume: { ...volume, users: volume.users.map((user) => this.user(user, volume.head.source)) },
      usage: usage.state === "held" ? { ...usage, holders: this.holders(usage.holders) } : usage,
    };
  }

  text(text: string): string {
    return withWordsReplaced(text, this.names, HIDDEN);
  }

  private cause({ id, text, textForMany, brief }: Cause): Cause {
    return {
      id,
      text: this.text(text),
      textForMany: textForMany && this.text(textForMany),
      brief: brief && this.text(brief),
    };
  }

  private holders(holders: readonly Holder[]): Holder[] {
    const shown = holders.flatMap((each) => (this.hides(each.ref) ? [] : { ...each, reason: this.text(each.reason) }));
    const outside = { id: "outside", title: SOMETHING, reason: ASK, overrulable: false };
    return shown.length < holders.length ? [...shown, outside] : shown;
  }

  private user(user: User, source: string): User {
    const ref = { source, kind: user.ref.kind, name: HIDDEN };
    return this.hides(user.ref) ? { ...user, ref, workload: ref, worker: undefined } : user;
  }

  private hides(ref: Ref | undefined): boolean {
    return ref !== undefined && this.keys.has(refKey(ref));
  }
}
