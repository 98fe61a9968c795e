import { Review } from "./core/review.js";
import { HomePage } from "./ui/home/home-page.js";
import { ReviewStudio } from "./ui/review-studio.js";
import { closedScreen } from "./ui/screens.js";

const sessionId = location.pathname.match(/^\/s\/([^/]+)\//)?.[1];

if (sessionId) {
  const review = new Review(sessionId);
  document.body.replaceChildren(new ReviewStudio(review));
  review.state.watch(["connection"], ({ connection, parked }) => {
    if (connection !== "closed") return;
    const own = /** @type {{ text: string } | null} */ (review.saved.get("comment"));
    const unsent = [own, ...parked.map(({ message }) => message)].flatMap((it) => it?.text ?? []);
    document.body.replaceChildren(closedScreen(unsent.join("\n\n"), review.sync.sawClosing));
  });
} else {
  document.body.replaceChildren(new HomePage());
}
