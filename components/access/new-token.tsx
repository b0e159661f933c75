"use client";

import type { FormEvent, ReactNode } from "react";
import { useAction } from "@/components/data/hooks";
import { Button } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { Command } from "@/components/ui/command";
import { Dialog } from "@/components/ui/dialog";
import { TextField } from "@/components/ui/field";
import { createToken } from "@/server/actions/tokens";
import { fieldProblems } from "@/server/model/fault";
import { ROLES, type Role } from "@/server/model/principal";

export function NewToken({ onClose }: { onClose: () => void }): ReactNode {
  const create = useAction(createToken, { quiet: true });
  const { name, sources, namespaces, expiresIn } = fieldProblems(create.error);

  function submit(event: FormEvent<HTMLFormElement>): void {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    const text = (field: string): string => form.get(field) as string;
    const names = (field: string): string[] | undefined =>
      text(field).trim()
        ? text(field)
            .split(/[\s,]+/)
            .filter(Boolean)
        : undefined;
    create.mutate({
      name: text("name"),
      role: text("role") as Role,
      sources: names("sources"),
      namespaces: names("namespaces"),
      expiresIn: `${text("days")}d`,
    });
  }

  if (create.data) {
    return (
      <Dialog
        title="Copy the token now"
        description="It cannot be shown again, because Unberth stores only its hash."
        onClose={onClose}
      >
        <Command label="Copy token">{create.data.token}</Command>
        <Button onClick={onClose}>Done</Button>
      </Dialog>
    );
  }
  return (
    <Dialog title="New API token" description="It acts in your name, with at most your own rights." onClose={onClose}>
      <form onSubmit={submit} className="space-y-4">
        <TextField label="Name" name="name" problem={name} required maxLength={60} placeholder="prometheus" />
        <label className="block space-y-1.5">
          <span className="block font-medium">Role</span>
          <select name="role" className="field h-8 w-full">
            {ROLES.map((role) => (
              <option key={role}>{role}</option>
            ))}
          </select>
        </label>
        <TextField label="Sources" name="sources" problem={sources} help="Separated by commas. Leave empty for all." />
        <TextField
          label="Namespaces"
          name="namespaces"
          problem={namespaces}
          help="Separated by commas. Leave empty for all."
        />
        <TextField
          label="Days until it expires"
          name="days"
          problem={expiresIn}
          type="number"
          min={1}
          max={365}
          defaultValue={30}
          required
        />
        {create.error && !(name ?? sources ?? namespaces ?? expiresIn) && (
          <Callout tone="danger" role="alert">
            {create.error.message}
          </Callout>
        )}
        <Button type="submit" variant="primary" busy={create.isPending}>
          Make token
        </Button>
      </form>
    </Dialog>
  );
}
