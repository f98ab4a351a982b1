/** What `permissions.ts` of a kind exports: IAM actions by name, with no wildcard. */
export interface KindPermissions {
  /** Called by the provider, by `find` and by `afterApply`. The deploy role gets these and `read`. */
  deploy: readonly string[];
  /** Called by `observe`. */
  read: readonly string[];
  /** Services to which the kind hands roles, such as `ecs-tasks.amazonaws.com`. */
  passesRolesTo?: readonly string[];
}
