"use client";

import { Portal, Tooltip as Radix } from "radix-ui";
import { cloneElement, useId, useRef, useState, type HTMLAttributes, type ReactElement, type ReactNode } from "react";

/** Long enough to pass over a button without its tooltip, and to move from a button onto its tooltip. */
const DELAY_MS = 150;

interface BubbleProps {
  id: string;
  at: DOMRect;
  text: ReactNode;
  onHover: (isOver: boolean) => void;
  onClose: () => void;
}

/** Radix places it by a stand-in of the same size, since wrapping the element now would make it anew and lose its focus. */
function Bubble({ id, at: { top, left, width, height }, text, onHover, onClose }: BubbleProps): ReactNode {
  return (
    <Radix.Provider disableHoverableContent>
      <Radix.Root open onOpenChange={onClose}>
        <Portal.Root>
          <Radix.Trigger asChild>
            <span id={id} className="invisible fixed overflow-hidden" style={{ top, left, width, height }}>
              {text}
            </span>
          </Radix.Trigger>
          <Radix.Content
            sideOffset={6}
            collisionPadding={12}
            onPointerEnter={() => onHover(true)}
            onPointerLeave={() => onHover(false)}
            className="z-50 max-w-72 rounded-md border border-line-strong bg-surface px-2.5 py-1.5 text-xs wrap-anywhere shadow-lg"
          >
            {text}
          </Radix.Content>
        </Portal.Root>
      </Radix.Root>
    </Radix.Provider>
  );
}

/** A page has hundreds, so Radix is mounted only for the one that is open. */
export function Tooltip({
  text,
  children,
}: {
  text: ReactNode;
  children: ReactElement<HTMLAttributes<HTMLElement>>;
}): ReactNode {
  const id = useId();
  const [at, setAt] = useState<DOMRect | null>(null);
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined);
  const own = children.props;
  if (at && !text) setAt(null);

  function show(place: DOMRect | null, afterMs?: number): void {
    clearTimeout(timer.current);
    if (afterMs) timer.current = setTimeout(setAt, afterMs, place);
    else setAt(place);
  }

  const listeners: HTMLAttributes<HTMLElement> = {
    "aria-describedby": at ? id : own["aria-describedby"],
    onPointerEnter(event) {
      own.onPointerEnter?.(event);
      if (event.pointerType !== "touch") show(event.currentTarget.getBoundingClientRect(), DELAY_MS);
    },
    onPointerLeave(event) {
      own.onPointerLeave?.(event);
      show(null, DELAY_MS);
    },
    onFocus(event) {
      own.onFocus?.(event);
      show(event.currentTarget.getBoundingClientRect());
    },
    onBlur(event) {
      own.onBlur?.(event);
      show(null);
    },
    onClick(event) {
      own.onClick?.(event);
      show(null);
    },
  };
  return (
    <>
      {/* oxlint-disable-next-line react/refs -- the listeners read the timer only when they are called */}
      {text ? cloneElement(children, listeners) : children}
      {at && (
        <Bubble
          id={id}
          at={at}
          text={text}
          onHover={(isOver) => show(isOver ? at : null, DELAY_MS)}
          onClose={() => show(null)}
        />
      )}
    </>
  );
}
