/** English words that say nothing of where a task lies, in their stemmed form. */
import { wordsOf } from "./words.ts";

export const STOP = new Set(
  wordsOf(`a about again ahead all also am an and any are as at be because been being both but by can could did didn do
    does doesn doing don done for from go good great had has have he hello her here hey hi his how i if in into is isn it
    its just let lgtm ll me more my no nope of oh ok okay on or our out perfect please re s shall she should so some sorry
    still such sure t than thank thanks that the their them then there these they this those thx to too up us ve very via
    was we well were what when where whether which while who why will with without won would yeah yep yes you your`),
);

/** Said of any change, or in any conversation. They may tip a ranking, but do not make one. */
export const WEAK = new Set(
  wordsOf(`add after allow already always avoid before better bug carry change chore continue cool correct correctly ensure
    feat fine finish fix get going improve instead issue keep like look make minor need new next nice not now one only
    problem proceed properly refactor remove right same see something sound stop support thing think try update use used
    using want way work wrong`),
);
