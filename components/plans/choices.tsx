"use client";

import { useState, type ReactNode } from "react";
import { OptionField, TextField } from "@/components/ui/field";
import { useShowMore } from "@/components/ui/show-more";
import type { Json } from "@/server/model/json";
import type { Choice, ChoiceValue } from "@/server/model/plan";

const SHORT = 48;

interface ChoiceProps<Type extends Choice["type"]> {
  choice: Extract<Choice, { type: Type }>;
  /** Why what was typed cannot be planned. */
  problem?: string;
  onChange: (value: Json) => void;
}

function Options({ choice, onChange }: ChoiceProps<"one" | "many">): ReactNode {
  const [values, more] = useShowMore(choice.values, 12);
  // Short options sit side by side, each on one line, so that a list of nodes does not push the steps out of sight.
  const isShort = values.every(({ label, help = "", disabled = "" }) => (label + help + disabled).length <= SHORT);
  const chosen = [choice.value].flat();
  const change = ({ value }: ChoiceValue, on: boolean): void =>
    onChange(choice.type === "one" ? value : on ? [...chosen, value] : chosen.filter((other) => other !== value));
  return (
    <fieldset className="min-w-0">
      <legend className="float-left mr-2 font-medium">{choice.label}</legend>
      {choice.help && <p className="text-dim">{choice.help}</p>}
      <div className={`clear-both gap-1.5 pt-1.5 ${isShort ? "flex flex-wrap" : "grid"}`}>
        {values.map((item) => (
          <OptionField
            key={item.value}
            compact
            type={choice.type === "one" ? "radio" : "checkbox"}
            name={choice.option}
            label={item.label}
            help={item.help}
            whyNot={item.disabled}
            checked={chosen.includes(item.value)}
            onChange={(event) => change(item, event.target.checked)}
          />
        ))}
      </div>
      {more && <div className="pt-2">{more}</div>}
    </fieldset>
  );
}

/** Holds its own text, since a playbook may trim what it is given while the user is still typing. */
function Typed({ choice, problem, onChange }: ChoiceProps<"text" | "number">): ReactNode {
  const [text, setText] = useState<string | null>(null);
  return (
    <TextField
      label={choice.label}
      help={choice.help}
      problem={problem}
      type={choice.type}
      className={choice.type === "number" ? "max-w-32" : ""}
      value={text ?? choice.value}
      onBlur={() => setText(null)}
      onChange={({ target: { value } }) => {
        setText(value);
        onChange(choice.type === "number" && value !== "" ? Number(value) : value);
      }}
    />
  );
}

export function ChoiceField({ choice, problem, onChange }: ChoiceProps<Choice["type"]>): ReactNode {
  switch (choice.type) {
    case "toggle":
      return (
        <OptionField
          compact
          type="checkbox"
          label={choice.label}
          help={choice.help}
          checked={choice.value}
          onChange={(event) => onChange(event.target.checked)}
        />
      );
    case "text":
    case "number":
      return <Typed choice={choice} problem={problem} onChange={onChange} />;
    case "one":
    case "many":
      return <Options choice={choice} onChange={onChange} />;
  }
}
