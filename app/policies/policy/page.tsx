import type { Metadata } from "next";

export const metadata: Metadata = { title: "Policy" };

export { PolicyPage as default } from "@/components/policies/policy-page";
