import { useId, type ComponentProps, type ReactNode } from "react";

interface TextFieldProps extends ComponentProps<"input"> {
  label: ReactNode;
  help?: ReactNode;
  /** What is wrong with its value. */
  problem?: string;
}

export function TextField({ label, help, problem, className = "", ...input }: TextFieldProps): ReactNode {
  const id = useId();
  const notes = [problem && `${id}-problem`, help && `${id}-help`].filter(Boolean);
  return (
    <div className="space-y-1.5">
      <label htmlFor={id} className="block font-medium wrap-anywhere">
        {label}
      </label>
      <input
        id={id}
        autoComplete="off"
        aria-invalid={problem ? true : undefined}
        aria-describedby={notes.join(" ") || undefined}
        {...input}
        className={`field w-full aria-invalid:border-danger! aria-invalid:outline-danger! ${className}`}
      />
      {problem && (
        <p id={`${id}-problem`} role="alert" className="text-xs wrap-anywhere text-danger">
          {problem}
        </p>
      )}
      {help && (
        <div id={`${id}-help`} className="text-xs wrap-anywhere text-dim">
          {help}
        </div>
      )}
    </div>
  );
}

/** A checkbox or a radio button. `whyNot` disables it. With `compact`, its help shares the line where it fits. */
export function OptionField({
  label,
  help,
  whyNot,
  compact,
  ...input
}: { label: string; help?: string; whyNot?: string; compact?: boolean } & ComponentProps<"input">): ReactNode {
  return (
    <label
      data-tone="good"
      className={`flex cursor-pointer rounded-md border hover:border-line-strong has-checked:border-tone-line has-checked:bg-tone-wash has-disabled:cursor-not-allowed has-disabled:bg-sunken ${compact ? "gap-2 px-2.5 py-1.5" : "gap-3 px-3 py-2.5"}`}
    >
      <input {...input} disabled={Boolean(whyNot)} className="mt-0.5" />
      <span
        className={`flex min-w-0 gap-x-2 gap-y-0.5 wrap-anywhere ${compact ? "flex-wrap content-start" : "flex-col"}`}
      >
        <span className={whyNot ? "text-dim" : "font-medium"}>{label}</span>
        {help && <span className="text-[13px] text-dim">{help}</span>}
        {whyNot && <span className="text-[13px] text-warning">{whyNot}</span>}
      </span>
    </label>
  );
}
