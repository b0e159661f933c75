import type { Metadata } from "next";

export const metadata: Metadata = { title: "Datasets" };

export { DatasetsPage as default } from "@/components/datasets/datasets-page";
