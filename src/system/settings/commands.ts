import { Type } from "typebox";
import { THINKING } from "./roles.ts";

const choice = (command: string) =>
  Type.Optional(
    Type.Object(
      {
        model: Type.Optional(
          Type.String({
            minLength: 1,
            maxLength: 200,
            description: `The model for ${command}, as \`provider/id\`. Else the conversation's.`,
          }),
        ),
        thinking: Type.Optional(Type.Enum(THINKING, { description: "Else the conversation's level." })),
      },
      { additionalProperties: false },
    ),
  );

export const CommandsSchema = Type.Object(
  { commit: choice("/commit"), push: choice("/push") },
  { additionalProperties: false },
);
