# The bot's actions, mined from your logs. Your edits and the ids survive retraining.
#
#   rename   change `name`; keep `id`
#   reword   edit, add or delete lines under `approved` and `proposed`
#   approve  customers get only the lines under `approved`; `dialoop catalogue approve DIR` moves them there
#   ban      banned: true
#   merge    merge_into: the id of the other action
#   cost     cost: 0.05 is taken from the reward at each use
#   add      a new entry with an `id` and `proposed` wordings, and no examples
#
# The examples tell later runs which turns belong to an action. To mine afresh, delete this file.
format: 1
handoff: Let me pass you to a colleague who can help with that.
actions:
  - id: ask-phone
    banned: false
    cost: 0.05
    contact_request: true
    closing: false
    approved:
      - What number can we call?
    proposed:
      - Your number, please?
    examples:
      - May I have your number?
