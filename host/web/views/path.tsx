import type { PathReport } from "../../api/index.js";
import { wordMeaning } from "../../wording/link-words.js";
import { hopTitle, isRoot, narrowestHop, narrowestText, switchCount, wireText } from "../../wording/paths.js";
import { formatBandwidth } from "../../wording/words.js";
import { useAnswer, worker } from "../client.js";
import { type FileRoute, subjectOf } from "../route.js";
import { Awaited } from "./parts.js";

function Hops({ path }: { path: PathReport }) {
  return (
    <ol class="hops">
      {path.hops.map((hop, at) => {
        const [wire, isNarrowest] = [wireText(path, at), narrowestHop(path) === at];
        return (
          <li key={`${hop.role} ${hop.address} ${hop.label} ${hop.numa}`}>
            {at > 0 && (
              <span class={isNarrowest ? "via narrowest" : "via"}>
                {wire}
                {isNarrowest && ", narrowest"} →
              </span>
            )}
            <span class={hop.role.endsWith("-port") ? "hop faint" : "hop"} title={[hop.name, ...hop.notes].join("\n")}>
              <strong>{hopTitle(hop)}</strong> {hop.address ?? (isRoot(hop) && hop.numa)}
            </span>
          </li>
        );
      })}
    </ol>
  );
}

function Summary({ path }: { path: PathReport }) {
  const { from, to, link, pcie, fabricBandwidth, peerAccess } = path;
  const explained = (word: string | null): string => [word ?? "?", wordMeaning(word)].filter(Boolean).join(", ");
  return (
    <>
      <h2>
        {from.label} to {to.label}
      </h2>
      {link !== pcie && (
        <p>
          Best link: {explained(link)}
          {fabricBandwidth && `, ${formatBandwidth(fabricBandwidth)} each way`}.
        </p>
      )}
      <p>
        Over PCIe: {explained(pcie)}; {switchCount(path)}. {narrowestText(path)}{" "}
        {peerAccess === false && "Peer access is not possible."}
      </p>
    </>
  );
}

export function Path({ route }: { route: FileRoute }) {
  const [subject, { from, to }] = [subjectOf(route), route];
  const isChosen = from !== undefined && to !== undefined;
  const answer = useAnswer([subject, from, to], () => (isChosen ? worker.path(subject, from, to) : undefined));
  return (
    <section class="path" aria-label="Path" aria-live="polite">
      {isChosen ? (
        <Awaited answer={answer}>
          {(path) => (
            <>
              <Summary path={path} />
              <Hops path={path} />
            </>
          )}
        </Awaited>
      ) : (
        <p class="faint">Choose a cell of the matrix to light its path and list its hops.</p>
      )}
    </section>
  );
}
