"use client";

import { CircleCheck, LoaderCircle, TriangleAlert, Undo2, X } from "lucide-react";
import type { MouseEvent, ReactNode } from "react";
import { toast } from "sonner";
import { Button, ButtonLink } from "@/components/ui/button";
import { MINUTE } from "@/server/model/words";
import type { Notice } from "./wording";

const LOOKS = {
  busy: { tone: "info", Icon: LoaderCircle },
  done: { tone: "good", Icon: CircleCheck },
  trouble: { tone: "warning", Icon: TriangleAlert },
};

function RunToast({ id, notice, undo }: { id: string; notice: Notice; undo?: () => void }): ReactNode {
  const { state, title, text, link } = notice;
  const { tone, Icon } = LOOKS[state];
  function press({ currentTarget }: MouseEvent): void {
    // The button is about to go, and would take the focus with it.
    currentTarget.closest("li")?.focus();
    undo?.();
  }
  return (
    <div
      data-tone={tone}
      className="flex w-full gap-3 rounded-lg border border-line-strong bg-surface p-3.5 text-[13px] text-ink shadow-xl min-[601px]:w-(--width)"
    >
      <Icon className={`mt-0.5 text-tone ${state === "busy" ? "animate-spin" : ""}`} />
      <div className="min-w-0 flex-1 space-y-1 wrap-anywhere">
        <p className="pr-6 font-medium">{title}</p>
        {/* A screen reader need not say each step. */}
        <p aria-live={state === "busy" ? "off" : undefined} key={state} className="line-clamp-6 text-soft">
          {text}
        </p>
        <div className="flex flex-wrap items-center gap-2 pt-1.5">
          {undo && (
            <Button size="sm" icon={Undo2} onClick={press}>
              Undo
            </Button>
          )}
          {/* It takes the place of Undo, where the second half of a double click would land. */}
          <span onClickCapture={(event) => event.detail > 1 && event.preventDefault()}>
            <ButtonLink size="sm" variant={undo ? "ghost" : "secondary"} href={link.href}>
              {link.label}
            </ButtonLink>
          </span>
          {undo && (
            <kbd title="Alt+T moves the focus here" className="ml-auto caps text-dim max-sm:hidden">
              Alt T
            </kbd>
          )}
        </div>
      </div>
      <button
        type="button"
        aria-label="Dismiss"
        onClick={() => toast.dismiss(id)}
        className="absolute top-2.5 right-2.5 grid size-6 place-items-center rounded-md text-dim hover:bg-hover"
      >
        <X />
      </button>
    </div>
  );
}

/** One toast that changes as things go on. Once it is dismissed, only trouble brings it back. */
export class Notices {
  private dismissed = false;
  private shown = "";

  constructor(private readonly id: string) {}

  show(notice: Notice, undo?: () => void): void {
    const next = JSON.stringify([notice, Boolean(undo)]);
    if (next === this.shown || (this.dismissed && notice.state !== "trouble")) return;
    [this.shown, this.dismissed] = [next, false];
    toast.custom(() => <RunToast id={this.id} notice={notice} undo={undo} />, {
      id: this.id,
      // The minute stands still while the pointer is on it, after Alt+T, and while the tab is hidden.
      duration: notice.state === "done" ? MINUTE : Infinity,
      className: "rounded-lg",
      onDismiss: () => void (this.dismissed = true),
    });
  }
}
