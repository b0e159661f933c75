import type { Metadata } from "next";

export const metadata: Metadata = { title: "Class of a PVC" };

export { ClaimClassPage as default } from "@/components/classes/claim-page";
