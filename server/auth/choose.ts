import type { Config } from "@/server/config/schema";
import { Fault } from "@/server/model/fault";
import { isLoopback } from "@/server/model/loopback";
import { newSecret } from "./secrets";
import type { SignIn } from "./sign-in";
import { openSignIn, tokenSignIn } from "./single-user";

export interface AccessOptions {
  config: Pick<Config, "signIn" | "publicUrl" | "approvals" | "owners">;
  host: string;
  port: number;
  /** From UNBERTH_TOKEN. */
  token: string | undefined;
  demo: boolean;
}

/** How people get in, and the token for the link to print, if there is one. */
export async function chooseSignIn({
  config,
  host,
  port,
  token,
  demo,
}: AccessOptions): Promise<{ signIn: SignIn; linkToken?: string }> {
  if (config.signIn) {
    if (!config.publicUrl)
      throw new Fault("bad-input", "signIn needs publicUrl in the config: the provider sends people back to it.");
    const { oidcSignIn } = await import("./oidc");
    const ownerGroups = Object.values(config.owners.contacts).flatMap(({ group }) => group ?? []);
    return { signIn: await oidcSignIn(config.signIn, config.publicUrl, ownerGroups) };
  }
  if (config.approvals.required)
    throw new Fault(
      "bad-input",
      "approvals.required needs signIn in the config: without it there is one user, and nobody could approve their plans.",
    );
  if (!token && !isLoopback(host))
    throw new Fault(
      "bad-input",
      `Unberth will not listen on ${host} with no sign-in. Set UNBERTH_TOKEN, or add signIn to the config.`,
    );
  if (!token && demo) return { signIn: openSignIn() };
  const secret = token || newSecret();
  const signIn = tokenSignIn(secret, { port, secure: config.publicUrl?.startsWith("https:") ?? false });
  // A server that others can reach has its output in shared logs, where a token does not belong.
  return { signIn, linkToken: isLoopback(host) ? secret : undefined };
}
