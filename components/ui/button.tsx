"use client";

import clsx from "clsx";
import { LoaderCircle, type LucideIcon } from "lucide-react";
import { Link } from "./link";
import type { ComponentProps, ReactNode } from "react";
import { toast } from "sonner";
import { Tooltip } from "./tooltip";

const VARIANTS = {
  primary: "border-transparent bg-accent text-on-solid hover:brightness-110",
  danger: "border-transparent bg-danger text-on-solid hover:brightness-110",
  secondary: "border-line-strong bg-surface text-ink hover:bg-hover",
  ghost: "border-transparent text-soft hover:bg-hover hover:text-ink",
};

export interface ButtonLook {
  variant?: keyof typeof VARIANTS;
  size?: "sm" | "md";
  icon?: LucideIcon;
  className?: string;
}

function classesOf({ variant = "secondary", size = "md", className }: ButtonLook, disabled = false): string {
  return clsx(
    "inline-flex max-w-full shrink-0 items-center justify-center gap-1.5 rounded-md border py-0.5 text-left font-medium transition-colors",
    size === "sm" ? "min-h-7 px-2 text-[13px]" : "min-h-8 px-3",
    disabled
      ? ["cursor-not-allowed text-dim", variant === "ghost" ? "border-transparent opacity-50" : "bg-sunken"]
      : VARIANTS[variant],
    className,
  );
}

type ButtonProps = ButtonLook &
  Omit<ComponentProps<"button">, "disabled"> & {
    /** The only way to disable a button. It stays focusable, and says this on hover, focus and press. */
    disabledReason?: string | false | null;
    busy?: boolean;
  };

export function Button({
  variant,
  size,
  icon: Icon,
  className,
  disabledReason,
  busy,
  onClick,
  children,
  ...rest
}: ButtonProps): ReactNode {
  const inert = Boolean(disabledReason || busy);
  return (
    <Tooltip text={disabledReason}>
      <button
        type="button"
        {...rest}
        aria-disabled={inert || undefined}
        className={classesOf({ variant, size, className }, Boolean(disabledReason))}
        onClick={(event) => {
          if (!inert) return onClick?.(event);
          event.preventDefault();
          if (disabledReason) toast(disabledReason, { id: "disabled" });
        }}
      >
        {busy ? <LoaderCircle className="animate-spin" /> : Icon && <Icon />}
        {children}
      </button>
    </Tooltip>
  );
}

/** With `download`, a plain link to a file, which a text names. */
export function ButtonLink({
  href,
  download,
  icon: Icon,
  children,
  ...look
}: ButtonLook & { href: string; download?: boolean | string; children: ReactNode }): ReactNode {
  const Anchor = download ? "a" : Link;
  return (
    <Anchor href={href} download={download} className={classesOf(look)}>
      {Icon && <Icon />}
      {children}
    </Anchor>
  );
}
