"use client";

import { LogIn } from "lucide-react";
import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { Logo } from "@/components/shell/logo";
import { Button } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { Card } from "@/components/ui/card";
import { TextField } from "@/components/ui/field";
import type { SignIn as Method } from "@/server/auth/sign-in";

const PROBLEMS = new Map([
  [
    "forbidden",
    "You signed in, but you are in no group that has a role here. Ask whoever runs Unberth to add you to one.",
  ],
  ["unavailable", "The identity provider or the database did not answer. Try again in a moment."],
]);

function TokenForm({ next }: { next: string }): ReactNode {
  return (
    <form method="post" action="/api/auth/callback" className="space-y-4">
      <input type="hidden" name="next" value={next} />
      <TextField
        label="Token"
        name="token"
        type="password"
        required
        help="It is in the link that Unberth printed when it started, or in UNBERTH_TOKEN."
      />
      <Button type="submit" variant="primary" icon={LogIn} className="w-full">
        Sign in
      </Button>
    </form>
  );
}

/** A navigation and not a form: the policy forbids a form that ends on another site. */
function ProviderButton({ next }: { next: string }): ReactNode {
  return (
    <Button
      variant="primary"
      icon={LogIn}
      className="w-full"
      onClick={() => location.assign(`/api/auth/begin?${new URLSearchParams({ next })}`)}
    >
      Continue with single sign-on
    </Button>
  );
}

export function SignIn({ method }: Pick<Method, "method">): ReactNode {
  const parameters = useSearchParams();
  const [next, problem] = [parameters.get("next") ?? "/", parameters.get("problem")];
  return (
    <div className="flex w-full max-w-sm flex-col items-stretch gap-5">
      <div className="text-center">
        <Logo />
      </div>
      <Card padded>
        <div className="space-y-4">
          <h1 className="text-lg font-medium tracking-tight">Sign in</h1>
          {problem && (
            <Callout tone="danger" role="alert">
              {PROBLEMS.get(problem) ??
                (method === "token"
                  ? "That token is wrong or out of date. Unless UNBERTH_TOKEN is set, Unberth makes a new one each time it starts."
                  : "The sign-in did not go through. Try again.")}
            </Callout>
          )}
          {method === "oidc" ? <ProviderButton next={next} /> : <TokenForm next={next} />}
        </div>
      </Card>
    </div>
  );
}
