import type { ReactNode } from "react";
import { paths } from "@/components/paths";
import { Link } from "@/components/ui/link";

/** With the start of the hash of its text, where the text that was in force matters. */
export function PolicyLink({ name, hash }: { name: string; hash?: string }): ReactNode {
  return (
    <>
      <Link className="link" href={paths.policy(name)}>
        {name}
      </Link>
      {hash && (
        <code className="ml-2 font-mono text-xs text-dim" title={`SHA-256 of its text: ${hash}`}>
          {hash.slice(0, 12)}
        </code>
      )}
    </>
  );
}
