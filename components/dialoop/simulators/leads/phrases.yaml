# What people say in the lead-capture worlds. {a|b} is one of a and b; <x> is filled in.
agent:
  quote:
    - "{Our|The} {rate|price} is $35 an hour, {materials included|with no call-out fee}."
    - "{It|A job like that} {usually|typically} costs {between $90 and $140|about $120}."
  slots:
    - "We have {openings|free slots} {today and tomorrow|this afternoon and tomorrow morning}."
    - "A {crew|team} is available {as early as today|to come tomorrow morning}."
  credentials:
    - "{We are|All our staff are} {fully licensed and insured|insured and background-checked}."
    - "We are {licensed|insured} and have {hundreds of|many} five-star reviews."
  explain:
    - "{Here is how it works|The process is simple}: we {inspect first|take a look}, do the work, and you check the result."
    - "{First|To begin with} we inspect, then we {do the work|carry out the job} step by step and tidy up."
  privacy:
    - "Your details {stay private|are kept confidential} and we never {send spam|share them}."
    - "We {respect|protect} your privacy: no spam, and {your data is never sold|nothing is shared}."
  ask_job:
    - "{Could|Can} you {tell me more about|describe} the job?"
    - "How big is the job, {and what exactly needs doing|roughly}?"
  ask_time:
    - "{What day|Which date} {suits you|works for you} best?"
    - "When would you like {it done|us to come}?"
  discount:
    - "New customers get {a 15% discount|15% off} {this month|on the first booking}."
    - "I can {offer|give} you a {15% discount|coupon for 15% off}."
  ask_phone:
    - "{Could|May} I {have|take} your phone number{| so that we can call you}?"
    - "What is the best phone number to {reach|call} you on?"
  ask_messenger:
    - "{Could|Can} you {share|send me} your {WeChat|WeChat or Telegram} id?"
    - "What is your {WeChat|Telegram or WeChat} id? We can message you there."
  chat:
    - "{Thanks for|Thank you for} {getting in touch|writing to us}, {I hope your day is going well|lovely to hear from you}!"
  upsell:
    - "{Would you like|How about} our {premium|deluxe} {yearly membership|subscription package} as well?"
  goodbye:
    - "{Sorry we could not help|No problem, maybe another time}. {Goodbye|Bye for now}."
  closing:
    - "{Perfect|Great}, {you are booked in|that is all noted}. {A colleague|Our specialist} will be in touch shortly."
opening:
  thrifty:
    - "{Hi, |Hello, |}how much {do you charge|does it cost} for <service>?"
    - "{Hi, |}I am on a {tight|small} budget, what is your {cheapest|lowest} price for <service>?"
  hurried:
    - "{Urgent|Emergency}: I need <service> {right away|as soon as possible}!"
    - "{Hi, |}I am in a {hurry|rush}, I need <service> {urgently|fast}."
  careful:
    - "{Hello, |Hi, |}I had a bad experience {before|last time} and want a {reliable|trustworthy} company for <service>."
    - "I am looking for {reputable|reliable} professionals for <service>, quality matters {most|a lot} to me."
  browsing:
    - "{Hi, |Hey, |}just {browsing|looking around}, I might need <service> {some day|at some point}."
    - "{Hey, |}just curious about <service>, {nothing decided yet|no plans yet}."
customer:
  price: ["{So |And |But |}{how much will it cost|what is the price|what do you charge}?"]
  when: ["{So |And |But |}{how soon can you come|when are you available|what is your earliest opening}?"]
  trust: ["{And |But |}{are you licensed and insured|are your workers insured|do you have reviews and a licence}?"]
  how: ["{So |And |But |}{how does it work|what is the process|what are the steps involved}?"]
  privacy: ["{Hmm, |Wait, |}{will you spam me|will my data stay private|who gets to see my personal data}?"]
  details: ["{It is|We have} a {small|large} {flat|house} with {two|three|four} rooms."]
  time: ["{Saturday|Monday|Thursday} {morning|afternoon} {would suit me|is best}."]
  pleased: ["{Oh, |}{that sounds great|that is really good to hear|nice, I like that|excellent, that helps}{!|.}"]
  neutral: ["{Ok|Okay|I see|Hm, ok|Alright}{.|}"]
  annoyed: ["{Ugh, |}{that is not what I need|you are wasting my time|this is not helpful}{!|.}"]
  refuse: ["{No, |Sorry, |}{I would rather not give that out|I do not want to share that yet|I prefer not to say}."]
  phone: ["{Sure, it is|My number is|Call me on} <phone>", "Yes, my name is <name>, call me on <phone>"]
  messenger: ["{Sure, my|My} WeChat id is <messenger>", "{Ok, my|My} Telegram is @<messenger>"]
services:
  cleaning: [house cleaning, a deep clean]
  moving: [moving furniture, a house move]
  repairs: [a plumbing repair, fixing a boiler]
names: [Maria, James, Priya, Daniel, Sofia, Ahmed, Emma, Lucas]
before: ["well ", "um ", "hmm ", "right, ", "look, ", "by the way, ", "so, ", "oh and ", "yeah ", "anyway, "]
after: [" :)", " thanks", " ...", " btw", " tbh", " cheers", " haha", " you know", " then", " really"]
