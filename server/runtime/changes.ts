import { randomUUID } from "node:crypto";

const TOPICS = ["volumes", "sources", "runs", "audit", "settings", "questions", "policies", "timeline"] as const;
export type ChangeTopic = (typeof TOPICS)[number];

export function isChangeTopic(topic: string): topic is ChangeTopic {
  return (TOPICS as readonly string[]).includes(topic);
}

/** Says what sort of thing has changed, and no more: whoever hears it reads again with their own rights. */
export class Changes {
  private readonly listeners = new Set<(topic: ChangeTopic) => void>();
  private readonly process = randomUUID();
  private readonly announcedAt = new Map<ChangeTopic, number>();

  /** Names this moment. It is a time and no count, which would tell how much changes out of a viewer's sight. */
  get version(): string {
    return `${this.process}_${performance.now()}`;
  }

  /** What has changed since that version. Everything may have, if it is from before a restart or from another replica. */
  since(version: string): ChangeTopic[] {
    const [process, time] = version.split("_");
    if (process !== this.process || !(Number(time) <= performance.now())) return [...TOPICS];
    return TOPICS.filter((topic) => (this.announcedAt.get(topic) ?? -1) >= Number(time));
  }

  announce(topic: ChangeTopic): void {
    this.announcedAt.set(topic, performance.now());
    for (const listener of this.listeners) listener(topic);
  }

  subscribe(listener: (topic: ChangeTopic) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }
}
