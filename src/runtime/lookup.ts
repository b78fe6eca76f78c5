import { Batcher } from './batcher.js';

interface Asking<Question, Answer> {
  question: Question;
  resolve(answer: Answer): void;
  reject(error: unknown): void;
}

/** Answers many callers with one call. No answer comes from a call that began before its question was asked. */
export class Lookup<Question, Answer> {
  readonly #batcher: Batcher<Asking<Question, Answer>>;

  /** `answerAll` gives an answer for each question, in order. */
  constructor(answerAll: (questions: [Question, ...Question[]]) => Promise<Answer[]>, maxBatch = 500) {
    this.#batcher = new Batcher({
      maxBatch,
      async run(batch) {
        const answers = await answerAll(batch.map(({ question }) => question) as [Question, ...Question[]]);
        for (const [i, { resolve }] of batch.entries()) resolve(answers[i] as Answer);
      },
      fail(batch, error) {
        for (const { reject } of batch) reject(error);
      },
    });
  }

  /** Only questions of one lane are asked together. */
  ask(question: Question, lane = ''): Promise<Answer> {
    return new Promise((resolve, reject) => {
      if (!this.#batcher.add(lane, { question, resolve, reject })) reject(new Error('Too many questions are waiting'));
    });
  }
}
