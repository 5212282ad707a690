// The shapes of the HTTP API's replies, as far as the inspector reads them.

type Kind = "passage" | "event" | "fact" | "topic";
interface Paged<T> { items: T[]; next_cursor?: string }
interface Source { conversation: string; message: string }
interface Interval { from?: string; to?: string }
interface Cost { llm_calls: number; input_tokens: number; output_tokens: number }

interface Message {
  id: string;
  conversation: string;
  role: string;
  speaker?: string;
  content: string;
  time?: string;
  metadata?: object;
}

interface Content {
  id: string;
  kind: Kind;
  text: string;
  role?: string;
  speaker?: string;
  said_at?: string | null;
  happened?: Interval | null;
  outdated?: boolean;
  retracted?: boolean;
  sources: Source[];
}
interface Evidence extends Content { score: number }
interface Note extends Content { context?: string; cues: string[]; tags: string[]; subject?: string; attribute?: string }
interface Version { text?: string; context?: string; tags?: string[]; said_at?: string; sources: Source[]; by_person?: boolean }
interface NoteLink { link: string; relation?: string; incoming?: boolean; id: string; kind: Kind; text: string }
interface NoteDetail extends Note {
  messages: Message[];
  statements: Version[];
  revisions: Version[];
  links: NoteLink[];
  history: Note[];
}
interface Branch { cue: string; tag: string; contents: number; said: Interval | null }

interface RoundCue { name: string; from: string; contents: number }
interface RoundTag { cue: string; tag: string; score: number; contents: number; reaches?: string[] }
interface Reading { id: string; kind: Kind; text: string; score: number; via: string; cue?: string; tag?: string; from?: string }
interface Round {
  number: number;
  navigator: "local" | "model";
  cues: RoundCue[];
  tags: RoundTag[];
  pruned: RoundTag[];
  read: Reading[];
  moves?: string[];
  finding?: string;
  input_tokens: number;
  output_tokens: number;
}
interface Recalled {
  status: "ok" | "not_found" | "partial";
  answer: string | null;
  citations?: string[];
  warnings: string[];
  evidence: Evidence[];
  context: string;
  usage: Cost & { contents_scored: number; contents_read: number };
}

interface Episode { id: string; task: string; reward: number | null; time?: string; step_count: number }
interface Step { state: string; action: string; observation?: string }
interface Trajectory extends Episode { from: number; steps: Step[]; next_from?: number }
interface Dynamics { basis: string; velocity: number[]; mean_velocity: number; noise: number; change_points: number[] }

interface Failure { kind: string; cause: string; jobs: number; parked: boolean }
interface WorkStatus {
  pending: number;
  awaiting_model: number;
  failed: number;
  failures?: Failure[];
  estimated: Cost;
  spent: Cost;
}
interface Forgotten { messages: number; passages: number; notes: number; episodes: number }

/** What a view is given. The signal ends when the user leaves it. */
interface Visit { space: string; params: URLSearchParams; signal: AbortSignal }
type Child = Node | string | number | false | null | undefined | Child[];
type Params = Record<string, string | number | boolean | null | undefined>;
