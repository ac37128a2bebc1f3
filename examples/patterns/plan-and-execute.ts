// A planner lays out a route once, and a driver takes it leg by leg. A closed road makes the plan stale midway.
import { colony, plan, worker } from "pawl";
import { z } from "zod";

const Trip = z.object({ routes: z.array(z.array(z.string())), closed: z.array(z.string()) });
const Steps = z.array(z.object({ worker: z.string(), input: z.string() }));

const planner = worker({
  name: "planner",
  input: z.object({ goal: Trip, previous: z.object({ outputs: z.array(z.string()) }).nullable() }),
  output: z.object({ steps: Steps }),
  run({ goal, previous }) {
    const route = goal.routes[previous ? 1 : 0] ?? [];
    const ahead = route.filter((place) => !previous?.outputs.includes(place));
    return { steps: ahead.map((place) => ({ worker: "driver", input: place })) };
  },
});

const watcher = worker({
  name: "watcher",
  input: z.object({ goal: Trip, next: Steps.element }),
  run: ({ goal, next }) => ({ stale: goal.closed.includes(next.input), reason: `the ${next.input} is closed` }),
});

const driver = worker({ name: "driver", input: z.object({ input: z.string() }), run: ({ input }) => input });

const delivery = plan({
  name: "delivery",
  input: Trip,
  steps: (trip, p) => p.planAndExecute(trip, { planner, workers: [driver], watcher }),
});

// A plan is a result, so the policy can verify it before any step runs.
const policy = { results: { planner: { require: [{ name: "short", check: "size(output.steps) <= 5" }] } } };

export const deliveries = colony({ name: "deliveries", plans: [delivery], policy });
