import type { Metadata } from "next";

export const metadata: Metadata = { title: "Policies" };

export { PoliciesPage as default } from "@/components/policies/policies-page";
