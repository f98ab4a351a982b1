// The package ships no types.
declare module "asl-validator" {
  export default function validate(definition: object): {
    isValid: boolean;
    errors: { "Error code": string; Message: string }[];
  };
}
