import * as client from "openid-client";
import { readSecretFile } from "@/server/config/secret-file";
import type { SignInConfig } from "@/server/config/sign-in";
import { Fault, messageOf } from "@/server/model/fault";
import { isLoopback } from "@/server/model/loopback";
import type { Principal } from "@/server/model/principal";
import { MINUTE } from "@/server/model/words";
import { grantsFor } from "./grants";
import { SealedCookie } from "./sealed-cookie";
import { OIDC_ID_PREFIX, safePath, type SignIn } from "./sign-in";

const SHORTEST_SECRET = 32;

interface Session {
  subject: string;
  name: string;
  groups: string[];
}

interface Attempt {
  verifier: string;
  state: string;
  nonce: string;
  next: string;
}

/** Asked when someone first signs in, and again after a failure, so that a provider that is down stops nothing else. */
function discoveryOf(
  { issuer, clientId }: SignInConfig,
  secret: string | undefined,
): () => Promise<client.Configuration> {
  const url = new URL(issuer);
  if (url.protocol === "http:" && !isLoopback(url.hostname))
    throw new Fault("bad-input", "signIn.issuer must be an https URL.");
  const execute = url.protocol === "http:" ? [client.allowInsecureRequests] : [];
  let discovered: Promise<client.Configuration> | undefined;
  return () =>
    (discovered ??= client
      .discovery(url, clientId, undefined, secret ? client.ClientSecretBasic(secret) : client.None(), {
        execute,
        timeout: 10,
      })
      .catch((error: unknown) => {
        discovered = undefined;
        throw new Fault("unavailable", `The identity provider at ${url.origin} did not answer: ${messageOf(error)}`);
      }));
}

function sessionOf(
  claims: Record<string, unknown> & { sub: string },
  config: SignInConfig,
  mapped: ReadonlySet<string>,
): Session {
  // An address that nobody has verified could be anyone's, and the name is what clusters and the audit trail see.
  const claimed =
    config.nameClaim === "email" && claims.email_verified === false ? undefined : claims[config.nameClaim];
  // Only mapped groups are kept: a cookie holds 4 kB, and some people are in hundreds.
  const groups = [claims[config.groupsClaim]]
    .flat()
    .filter((group): group is string => typeof group === "string" && mapped.has(group));
  return { subject: claims.sub, name: typeof claimed === "string" && claimed ? claimed : claims.sub, groups };
}

/** The authorization code flow with PKCE. The provider's tokens are used once and never kept. */
export async function oidcSignIn(
  config: SignInConfig,
  publicUrl: string,
  ownerGroups: readonly string[] = [],
): Promise<SignIn> {
  const password = await readSecretFile(config.sessionSecretFile, "signIn.sessionSecretFile");
  if (password.length < SHORTEST_SECRET)
    throw new Fault("bad-input", `signIn.sessionSecretFile must hold at least ${SHORTEST_SECRET} random characters.`);
  const provider = discoveryOf(
    config,
    config.clientSecretFile && (await readSecretFile(config.clientSecretFile, "signIn.clientSecretFile")),
  );
  const callback = new URL("/api/auth/callback", publicUrl);
  const secure = callback.protocol === "https:";
  const prefix = secure ? "__Host-unberth" : "unberth";
  const session = new SealedCookie<Session>({
    name: `${prefix}-session`,
    password,
    lifetimeMs: config.sessionFor,
    secure,
  });
  const attempt = new SealedCookie<Attempt>({ name: `${prefix}-sign-in`, password, lifetimeMs: 10 * MINUTE, secure });

  const roleGroups = config.roles.map(({ group }) => group);
  // Grants are worked out on each request, so a change to the config holds for sessions that are already open.
  const principalOf = ({ subject, name, groups }: Session): Principal => ({
    id: OIDC_ID_PREFIX + subject,
    name,
    via: "oidc",
    groups: groups.filter((group) => roleGroups.includes(group)),
    ...(ownerGroups.length > 0 && { ownerGroups: groups.filter((group) => ownerGroups.includes(group)) }),
    grants: grantsFor(groups, config.roles),
  });

  return {
    method: "oidc",
    async fromCookie(headers) {
      const stored = await session.read(headers);
      return stored && principalOf(stored);
    },
    async begin({ searchParams }) {
      const [verifier, state, nonce] = [client.randomPKCECodeVerifier(), client.randomState(), client.randomNonce()];
      const location = client.buildAuthorizationUrl(await provider(), {
        redirect_uri: callback.href,
        scope: config.scopes.join(" "),
        code_challenge: await client.calculatePKCECodeChallenge(verifier),
        code_challenge_method: "S256",
        state,
        nonce,
      });
      return {
        location: location.href,
        cookies: [await attempt.write({ verifier, state, nonce, next: safePath(searchParams.get("next")) })],
      };
    },
    async finish({ search }, headers) {
      const begun = await attempt.read(headers);
      if (!begun)
        throw new Fault("unauthenticated", "That sign-in took too long, or began in another browser. Try again.");
      const checks = {
        pkceCodeVerifier: begun.verifier,
        expectedState: begun.state,
        expectedNonce: begun.nonce,
        idTokenExpected: true,
      };
      const tokens = await client
        .authorizationCodeGrant(await provider(), new URL(search, callback), checks)
        .catch((error: unknown) => {
          throw new Fault("unauthenticated", `The identity provider did not confirm the sign-in: ${messageOf(error)}`);
        });
      const identity = tokens.claims();
      if (!identity) throw new Fault("unauthenticated", "The identity provider sent no ID token.");
      // Many providers leave groups out of the ID token.
      const needsMore = !(config.groupsClaim in identity) && (await provider()).serverMetadata().userinfo_endpoint;
      const more = needsMore ? await client.fetchUserInfo(await provider(), tokens.access_token, identity.sub) : {};
      const stored = sessionOf({ ...more, ...identity }, config, new Set([...roleGroups, ...ownerGroups]));
      return {
        principal: principalOf(stored),
        location: begun.next,
        cookies: [await session.write(stored), attempt.clear()],
      };
    },
    signOut: () => [session.clear()],
  };
}
