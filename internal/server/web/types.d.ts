// The shapes of the HTTP API's replies, as far as the inspector reads them.

type Kind = "passage" | "event" | "fact" | "topic";
interface Paged<T> { items: T[]; next_cursor?: string }
interface Source { conversation: string; message: string }
interface Interval { from?: string; to?: string }
interface Cost { llm_calls: number; input_tokens: number; output_tokens: number }

interface ServerInfo { default_mode: "fast" | "deep"; formats: string[]; write_spaces: string[]; forget: boolean }
interface Conversation { id: string; title?: string; messages: number; preview: string; time?: string; match?: string }

interface Message {
  id: string;
  conversation: string;
  role: string;
  speaker?: string;
  content: string;
  time?: string;
  expires_at?: string;
  metadata?: Record<string, unknown>;
}

interface Marks {
  outdated?: boolean;
  retracted?: boolean;
  partly_retracted?: boolean;
  status?: "planned" | "done" | "cancelled";
  standing?: boolean;
  contradicts?: string[];
}
interface Content extends Marks {
  id: string;
  kind: Kind;
  text: string;
  role?: string;
  speaker?: string;
  said_at?: string | null;
  happened?: Interval | null;
  sources: Source[];
}
interface Evidence extends Content { score: number; cues?: string[] }
interface Note extends Content { context?: string; cues: string[]; tags: string[]; subject?: string; attribute?: string; slot?: string }
interface Version { text?: string; context?: string; tags?: string[]; said_at?: string; sources: Source[]; by_person?: boolean }
interface NoteLink { link: string; relation?: string; incoming?: boolean; id: string; kind: Kind; text: string }
interface NoteDetail extends Note {
  messages: Message[];
  statements: Version[];
  revisions: Version[];
  links: NoteLink[];
  history: Note[];
}
interface Tag extends Interval { tag: string; count: number; notes: number }
interface Timeline extends Paged<Evidence> { held: Evidence[]; next_held_cursor?: string }
interface Block { context: string; evidence: (Evidence & { why: string })[]; tokens: number; left_out: number; warnings: string[] }
interface Branch { cue: string; tag: string; contents: number; said: Interval | null }

interface RoundCue { name: string; from: string; contents: number }
interface RoundTag { cue: string; tag: string; days?: string; score: number; contents: number; opened?: boolean; reaches?: string[] }
interface Reading { id: string; kind: Kind; text: string; score: number; via: string; cue?: string; tag?: string; from?: string; outdated?: boolean }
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
interface Dynamics { basis: string; velocity: number[]; mean_velocity: number; noise: number; change_points: number[]; provisional?: boolean }

interface Failure { kind: string; cause: string; jobs: number; parked: boolean }
interface WorkStatus {
  pending: number;
  awaiting_model: number;
  failed: number;
  failures?: Failure[];
  estimated: Cost;
  spent: Cost;
}
interface Forgotten { messages: number; episodes: number }
interface ForgetPreview extends Forgotten { deleted_notes: number; trimmed_notes: number; deleted: Note[]; trimmed: Note[] }

/** The reply to a history, to a file of episodes or to an export. */
interface Uploaded {
  stored?: number;
  edited?: number;
  unchanged?: number;
  removed?: number;
  forgotten?: number;
  refused?: number;
  errors?: string[];
  warnings?: string[];
  formats?: Record<string, number>;
  left_out?: Record<string, number>;
  passed_over?: { name: string; passed_over: string }[];
  files_passed_over?: number;
  messages?: number;
  notes?: number;
  episodes?: number;
}

/** What a view is given. */
interface Visit {
  space: string;
  params: URLSearchParams;
  /** It ends when the user leaves the view. */
  signal: AbortSignal;
  /** Of the space, as the visit began. */
  revision: string;
  /** The user has come back to this page. */
  again: boolean;
}
type Child = Node | string | number | false | null | undefined | Child[];
type Params = Record<string, string | string[] | number | boolean | null | undefined>;
