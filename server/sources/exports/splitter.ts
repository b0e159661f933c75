import type { Printout } from "./printouts";

export const EXPORT_AGAIN = "Export it again, straight to a file.";

/** Makes an item of a list smaller as soon as it is parsed, so that a large export never sits in memory whole. */
export type Shrink = (item: unknown) => unknown;

export interface Lines {
  line: number;
  lastLine: number;
}

export type DocumentPart = Lines & { type: "json" | "yaml"; document: unknown };

/** A stretch of a file that is written in one way. */
export type Part =
  | DocumentPart
  | (Lines & { type: "table"; text: string })
  | (Lines & { type: "printout"; printout: Printout; names: string[] })
  | (Lines & { type: "logs" | "text" });

/** Every line of a file that says anything is in a part, or is noise. */
export interface FileContent {
  name: string;
  parts: Part[];
  /** Prompts, warnings and loose text. A line may say that a part of the export failed. */
  noise: string[];
}

/** Gathers the lines of one stretch. */
export interface Block {
  /** Whether the line goes on with it. */
  holds(line: string): boolean;
  add(line: string, number: number): void;
  finish(): Part[];
}

export const JSON_START = /^\s*(\{\s*(["}]|$)|\[\s*([[{"\]]|$))/;
export const YAML_START =
  /^\s*(---(\s|$)|%YAML|(- +)[\w"' .-]+:( |$)|[a-z][\w.-]*:( |$)|[A-Z]\w*:( \[\])?$|NextToken: )/;

export function startsDocument(line: string): boolean {
  const head = line.slice(0, 1000);
  return JSON_START.test(head) || YAML_START.test(head);
}
