const MESSAGES = [
  /^(\[?(warn(ing)?|error|info|note|notice|deprecat\w+)\b\]?[: ]|No resources found|Unable to connect|Failed to )/i,
  // The log lines of kubectl, and Python's warnings.
  /^([IWE]\d{4} \d\d:\d\d|\S+\.py:\d+: \w*Warning|\s+warnings\.warn\()/,
  /^-?(ba|z|da)?sh: /,
];

const PROMPTS = [
  // Those of sh, PowerShell and cmd, whatever was typed at them.
  /^(\(\S+\) )?([$#%❯➜]( |$)|PS [^>]*>|[A-Z]:\\[^>]*>|\[?[\w.-]+@[\w.-]+[: ][^$#%]*[$#%]( |$))/,
  // Any other is a few words and a sign, and then perhaps a command. Columns and keys show that a line is data.
  /^(\S*[^\s:] ){0,4}[^\s<]*([$#>❯➜λ»✖]|(?<!\d)%)( +[\w./~($][^\s:]*( \S+)*)? *$/,
  // The upper line of a prompt of two.
  /^([┌╭]─|[\w.-]+@[\w.-]+ (MINGW|MSYS))/,
  /^(```|Script (started|done) |Cluster info dumped to |exit$|logout$|sep=.$)/,
];

/** A warning or an error, which a tool may print in the middle of its output. */
export function isMessage(line: string): boolean {
  return MESSAGES.some((pattern) => pattern.test(line.slice(0, 300)));
}

/** A line that says that a command gave less than it was asked for. */
export function isFailure(line: string): boolean {
  return /^\W*(error|failed|unable)|did not succeed|unreachable/i.test(line);
}

/** A line that a terminal or a tool put around an export. */
export function isNoise(line: string): boolean {
  return isMessage(line) || (PROMPTS.some((pattern) => pattern.test(line.slice(0, 300))) && !line.includes('{"'));
}
