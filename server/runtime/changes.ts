const TOPICS = ["volumes", "sources", "runs", "audit", "settings", "questions", "policies", "timeline"] as const;
export type ChangeTopic = (typeof TOPICS)[number];

export function isChangeTopic(topic: string): topic is ChangeTopic {
  return (TOPICS as readonly string[]).includes(topic);
}

/** Says what sort of thing has changed, and no more: whoever hears it reads again with their own rights. */
export class Changes {
  private readonly listeners = new Set<(topic: ChangeTopic) => void>();

  announce(topic: ChangeTopic): void {
    for (const listener of this.listeners) listener(topic);
  }

  subscribe(listener: (topic: ChangeTopic) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }
}
