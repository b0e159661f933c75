"use client";

import clsx from "clsx";
import { Check, Copy } from "lucide-react";
import { useState, type ReactNode } from "react";
import { toast } from "sonner";

const COPIED_MS = 1500;
const MOST_LINES = 12;

export function CopyButton({ text, label = "Copy" }: { text: string; label?: string }): ReactNode {
  const [copied, setCopied] = useState(false);
  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(text);
      setCopied(true);
      setTimeout(() => setCopied(false), COPIED_MS);
    } catch {
      toast.error("The browser did not allow copying. Select the text and copy it by hand.");
    }
  }
  return (
    <button
      type="button"
      aria-label={copied ? "Copied" : label}
      onClick={() => void copy()}
      className="grid size-6 shrink-0 place-items-center rounded text-dim hover:bg-hover hover:text-ink"
    >
      {copied ? <Check className="size-3.5 text-accent" /> : <Copy className="size-3.5" />}
    </button>
  );
}

/** A name or an id among `Properties`, with its button. */
export function copyable(text: string | null | undefined, what: string): ReactNode {
  return (
    text && (
      <span className="flex items-baseline justify-between gap-1 font-mono text-xs">
        {text}
        <span className="-my-1 self-start">
          <CopyButton text={text} label={`Copy the ${what}`} />
        </span>
      </span>
    )
  );
}

/** A command or a piece of config, to copy. It wraps, so that nothing in it is out of sight. */
export function Command({
  children,
  label = "Copy command",
  clipScript,
}: {
  children: string;
  label?: string;
  /** Shows only the start of a long script, until asked. It is still copied whole. */
  clipScript?: boolean;
}): ReactNode {
  const [whole, setWhole] = useState(false);
  const lines = children.split("\n").length;
  const isLong = clipScript && lines > MOST_LINES;
  return (
    <div className="flex items-start gap-2 rounded-md border bg-sunken py-1.5 pr-1.5 pl-3">
      <div className="min-w-0 flex-1 py-0.5">
        <pre
          className={clsx(
            "font-mono text-xs leading-5 wrap-anywhere whitespace-pre-wrap text-soft",
            isLong && !whole && "line-clamp-4",
          )}
        >
          {children}
        </pre>
        {isLong && (
          <button type="button" aria-expanded={whole} onClick={() => setWhole(!whole)} className="link min-h-6 text-xs">
            {whole ? "Show less" : `Show all ${lines} lines`}
          </button>
        )}
      </div>
      <CopyButton text={children} label={label} />
    </div>
  );
}
