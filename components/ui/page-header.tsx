import { ChevronLeft } from "lucide-react";
import { Link } from "./link";
import type { ReactNode } from "react";

interface PageHeaderProps {
  title: string;
  description?: ReactNode;
  /** The list that this page belongs to. */
  parent?: { label: string; href: string };
  /** What sort of page it is, where the title does not say. */
  eyebrow?: string;
  badge?: ReactNode;
  actions?: ReactNode;
}

export function PageTitle({ children }: { children: string }): ReactNode {
  return <h1 className="text-xl font-medium sm:text-2xl tracking-tight wrap-anywhere">{children}</h1>;
}

/** In place of a PageHeader, on a page that is a tab: the shell draws its heading. */
export function TabIntro({ description, actions }: Pick<PageHeaderProps, "description" | "actions">): ReactNode {
  return (
    <div className="flex min-h-8 flex-wrap items-center justify-between gap-x-6 gap-y-3">
      <div className="max-w-3xl min-w-0 flex-1 basis-80 wrap-anywhere text-dim">{description}</div>
      {actions && <div className="flex max-w-full flex-wrap items-center gap-2">{actions}</div>}
    </div>
  );
}

export function PageHeader({ title, description, parent, eyebrow, badge, actions }: PageHeaderProps): ReactNode {
  return (
    <header className="flex flex-wrap items-end justify-between gap-x-6 gap-y-3 pb-1">
      <div className={`min-w-0 flex-1 ${description ? "basis-80" : "basis-32"}`}>
        {parent && (
          <Link href={parent.href} className="mb-1 -ml-1 inline-flex h-6 items-center caps text-dim hover:text-ink">
            <ChevronLeft className="size-3.5" />
            {parent.label}
          </Link>
        )}
        {eyebrow && <p className="mb-1 flex h-6 items-center caps text-dim">{eyebrow}</p>}
        <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
          <PageTitle>{title}</PageTitle>
          {badge}
        </div>
        {description && <div className="mt-1.5 max-w-3xl wrap-anywhere text-dim">{description}</div>}
      </div>
      {actions && <div className="flex max-w-full flex-wrap items-center gap-2">{actions}</div>}
    </header>
  );
}
