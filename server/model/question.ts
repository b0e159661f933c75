import { MOST_IN_A_BATCH } from "./limits";

/** The most volumes in one request to ask or to answer: as many as "Select all" gives. */
export const MOST_ASKED = MOST_IN_A_BATCH;

const TOPIC = "question:";

/** What the outbox files a question's messages under. */
export const aboutOf = (id: string): string => TOPIC + id;

export function questionIdIn(about: string): string | null {
  return about.startsWith(TOPIC) ? about.slice(TOPIC.length) : null;
}
