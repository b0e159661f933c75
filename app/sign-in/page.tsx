import type { Metadata } from "next";
import { connection } from "next/server";
import type { ReactNode } from "react";
import { SignIn } from "@/components/access/sign-in";
import { gateway } from "@/server/actions/gateway";

export const metadata: Metadata = { title: "Sign in" };

export default async function Page(): Promise<ReactNode> {
  // There is no gateway while the pages are built.
  await connection();
  return <SignIn method={gateway().signInMethod} />;
}
